"""A proxy that counts what any client asks of a cluster.

kafka = Kafka()
with CountingProxy.attach(kafka) as proxy, kafka:  # attach before the brokers start
    ...  # point a client at proxy.bootstrap
    print(proxy.take().requests)
"""

from __future__ import annotations

import asyncio
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from kafka.protocol.api_key import ApiKey

from lab.kafka import Kafka, free_port

API_NAMES = {key.value: key.name for key in ApiKey}


@dataclass
class Traffic:
    requests: Counter[str] = field(default_factory=Counter)  # by API name
    bytes_to_broker: int = 0
    bytes_to_client: int = 0
    connections: int = 0


class CountingProxy:
    """Forwards plaintext Kafka on loopback: one listening port for each upstream port.

    Each reply is held for `delay` seconds, which may be changed at any time. Replies wait side by
    side, as on a long wire, so a client that pipelines keeps its advantage. Bandwidth is not limited.
    The proxy is a thread of the calling process: measure a client's CPU in another process.
    """

    def __init__(self, *upstream_ports: int, delay: float = 0.0):
        self.delay = delay
        self._sockets = {port: socket.create_server(("127.0.0.1", 0)) for port in upstream_ports}
        self.addresses = [f"127.0.0.1:{s.getsockname()[1]}" for s in self._sockets.values()]
        self.bootstrap = self.addresses[0]
        self._traffic, self._lock, self._stop = Traffic(), threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    @classmethod
    def attach(cls, cluster: Kafka, delay: float = 0.0) -> CountingProxy:
        """Give each broker of a cluster not yet started one more listener, advertised as the proxy.

        Replication, and clients of `cluster.bootstrap`, are neither counted nor delayed.
        """
        ports = [free_port() for _ in cluster.ports]
        proxy, name = cls(*ports, delay=delay), f"COUNTED{ports[0]}"
        for node, port, address in zip(cluster.ports, ports, proxy.addresses, strict=True):
            path = cluster.dir / f"node{node}.properties"
            values = dict(line.split("=", 1) for line in path.read_text().splitlines())
            values["listeners"] += f",{name}://127.0.0.1:{port}"
            values["advertised.listeners"] += f",{name}://{address}"
            values["listener.security.protocol.map"] += f",{name}:PLAINTEXT"
            path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))
        return proxy

    def take(self) -> Traffic:
        """The traffic since the last call."""
        with self._lock:
            traffic, self._traffic = self._traffic, Traffic()
        return traffic

    def __enter__(self) -> CountingProxy:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join()

    async def _serve(self) -> None:
        servers = [
            await asyncio.start_server(partial(self._connect, port), sock=listener)
            for port, listener in self._sockets.items()
        ]
        while not self._stop.is_set():
            await asyncio.sleep(0.1)
        for server in servers:
            server.close()

    async def _connect(self, port: int, from_client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        writers, pumps, wire = [to_client], [], asyncio.Queue()
        try:
            to_client.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            from_broker, to_broker = await asyncio.open_connection("127.0.0.1", port)
            writers.append(to_broker)
            with self._lock:
                self._traffic.connections += 1
            pumps = [
                asyncio.create_task(pump)
                for pump in (
                    self._requests(from_client, to_broker),
                    self._replies(from_broker, wire),
                    self._deliver(wire, to_client),
                )
            ]
            await asyncio.gather(*pumps)
        except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            pass  # one side hung up, or the proxy is stopping
        finally:
            for pump in pumps:
                pump.cancel()
            for writer in writers:
                writer.close()

    async def _requests(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while True:
            frame = await _frame(reader)
            key = int.from_bytes(frame[4:6], "big")
            with self._lock:
                self._traffic.requests[API_NAMES.get(key, str(key))] += 1
                self._traffic.bytes_to_broker += len(frame)
            writer.write(frame)
            await writer.drain()

    async def _replies(self, reader: asyncio.StreamReader, wire: asyncio.Queue) -> None:
        while True:
            frame = await _frame(reader)
            with self._lock:
                self._traffic.bytes_to_client += len(frame)
            wire.put_nowait((time.monotonic() + self.delay, frame))

    async def _deliver(self, wire: asyncio.Queue, writer: asyncio.StreamWriter) -> None:
        while True:
            due, frame = await wire.get()
            if (wait := due - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            writer.write(frame)
            await writer.drain()


async def _frame(reader: asyncio.StreamReader) -> bytes:
    size = await reader.readexactly(4)
    return size + await reader.readexactly(int.from_bytes(size, "big"))
