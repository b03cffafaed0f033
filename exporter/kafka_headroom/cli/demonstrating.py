"""Wires up `demo`: the server of `serve`, on a simulator with controls."""

import time

from kafka_headroom.cli.auditing import auditor
from kafka_headroom.cli.lifetime import wait_for_signal
from kafka_headroom.cli.serving import audit_job, exporter_for, listening, polling
from kafka_headroom.config.model import Settings
from kafka_headroom.demo.controls import control_routes
from kafka_headroom.demo.demo import Demo, Run
from kafka_headroom.demo.pacing import TICK_SECONDS, Pacer
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.server.advice_routes import Advice
from kafka_headroom.server.group_looks import GroupLooks
from kafka_headroom.server.group_route import GroupRoutes
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.page_routes import Pages
from kafka_headroom.server.routes import exporter_routes
from kafka_headroom.simulator.sandbox import SimulatorSandbox
from kafka_headroom.simulator.scenario.file import load_scenario
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.store.in_memory import InMemoryStore
from kafka_headroom.text.printable import printable


def demonstrate(settings: Settings, name: str) -> None:
    scenario = load_scenario(name)
    speed = settings.speed or scenario.speed

    def begin() -> Run:
        simulator, store = Simulator(scenario, start=time.time()), InMemoryStore()
        options = settings.watch_options(one_shot=False)
        monitor = Monitor(simulator, options, store, wall_clock=time.time)
        return Run(
            simulator,
            simulator.connect,
            SimulatorSandbox(simulator),
            store,
            monitor,
            Pacer(simulator.advance, monitor.poll, speed),
        )

    demo = Demo(begin)
    audit = audit_job(settings, lambda: demo.run.connect())
    exporter = exporter_for(settings, demo.tick, demo.requests_sent, demo.losses, dict, audit)
    on_demand, losses = OnDemand(lambda: demo.run.connect()), LossRoutes(settings, demo.losses)
    advice = Advice(settings, exporter, on_demand, auditor(settings))
    looks = GroupLooks(on_demand, lambda group, cluster: demo.run.monitor.for_group(group, cluster))
    groups = GroupRoutes(exporter, looks, losses)
    pages = Pages(exporter, TICK_SECONDS, losses, extend=demo.extend)
    routes = (
        exporter_routes(exporter)
        | advice.routes()
        | groups.routes()
        | pages.routes(review=advice.reviews.page, group=groups.page)
    )
    routes |= control_routes(demo, settings.listen)
    with listening(settings, routes) as url, polling(settings, exporter, TICK_SECONDS, interrupt=demo.close):
        print(
            f"Serving {printable(name)} at {url} with time running {speed:g} times as fast. Ctrl-C stops it.",
            f"  Open this:   {url}/",
            f"  Metrics:     {url}/metrics",
            f"  Who is next: kafka-headroom status --url {url}",
            f"  What's lost: kafka-headroom losses --url {url}",
            sep="\n",
            flush=True,
        )
        wait_for_signal()
