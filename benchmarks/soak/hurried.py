"""The program, but with a calendar that moves 30 s a poll, so that the hour for which a departed pair is shown ends."""

import itertools
import time
from functools import partial
from unittest.mock import patch

from kafka_headroom.cli.main import main
from kafka_headroom.monitor.monitor import Monitor

if __name__ == "__main__":
    calendar = itertools.count(time.time(), 30)
    with patch("kafka_headroom.cli.serving.Monitor", partial(Monitor, wall_clock=calendar.__next__)):
        main()
