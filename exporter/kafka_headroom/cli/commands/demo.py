from typing import Annotated

from kafka_headroom.cli.lifetime import until_signalled
from kafka_headroom.cli.options import FILTERS, SERVING, argument, with_settings
from kafka_headroom.config.model import Settings


@with_settings("speed", *SERVING, *FILTERS, log_level="error")
def command(settings: Settings, scenario: Annotated[str, argument("SCENARIO")] = "shop") -> None:
    """Serve a simulated cluster, with controls to break it.

    Needs no Kafka, runs faster than life and stores nothing. SCENARIO is a file or a built-in one, by default shop;
    `simulate` lists them.
    """
    with until_signalled():
        from kafka_headroom.cli.demonstrating import demonstrate

        demonstrate(settings, scenario)
