"""A partition's leader epochs, and the offset at which each began."""

from kafka_headroom.simulator.log.log import Log

NO_EPOCH = -1


class LeaderEpochs:
    def __init__(self) -> None:
        self.current = 0
        self._starts = {0: 0}  # by epoch; both rise

    def begin(self, offset: int) -> None:
        """Starts the next epoch. As in Kafka, it replaces those that began at that offset or later."""
        self.current += 1
        self._starts = {epoch: start for epoch, start in self._starts.items() if start < offset}
        self._starts[self.current] = offset

    def end_of(self, epoch: int, log: Log) -> tuple[int, int]:
        """OffsetForLeaderEpoch's reply: the latest known epoch up to that one, and where it ends. Unknown is -1, -1."""
        if epoch == self.current:
            return epoch, log.end
        if not 0 <= epoch < self.current:
            return NO_EPOCH, -1
        end = next(start for later, start in self._starts.items() if later > epoch)
        if end <= log.start:  # Kafka forgets the epochs that lie wholly before the log's start
            return epoch, log.start
        return max((known for known in self._starts if known <= epoch), default=epoch), end
