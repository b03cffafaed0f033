"""Reading the ledgers in a state directory: its own, and one for each of `clusters`."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from kafka_headroom.config.model import CLUSTERS_FOLDER, ClusterSettings, Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.report.clusters import joint_losses
from kafka_headroom.report.losses_json import Entry, Ledger
from kafka_headroom.store.database import FILE_NAME
from kafka_headroom.store.inherited import share_a_broker
from kafka_headroom.store.store import read_ledger


@dataclass
class _Stored:
    settings: Settings
    losses: list[Loss]
    addresses: dict[str, str]

    @classmethod
    def read(cls, settings: Settings, now: float) -> "_Stored":
        return cls(settings, *read_ledger(settings.own_state_dir(), settings.loss_query(now)))

    def entries(self) -> Iterator[Entry]:
        its = self.settings
        return Ledger(self.addresses, its.owner_map(), its.command_config(), its.entry_name).entries(self.losses)


def stored_losses(settings: Settings, now: float) -> tuple[Iterator[Entry], list[str]]:
    """The rows, newest first, and why some ledgers could not be read. Raises UserError if none could."""
    settings = settings if settings.clusters else _with_stored_clusters(settings)
    if not settings.clusters:
        return _checked(settings, [_Stored.read(settings, now)])[0].entries(), []
    ledgers, problems = [], []
    has_earlier = (settings.state_dir / FILE_NAME).exists()
    for name, each in settings.each_cluster().items():
        try:
            ledgers.append(_of_cluster(each, now, has_earlier=has_earlier))
        except UserError as error:
            problems.append(f"{name}: {error}")
    left: list[_Stored] = []
    if has_earlier and settings.cluster is None:
        try:
            left.append(_left_over(settings, ledgers, now))
        except UserError as error:
            problems.append(str(error))
    if not (ledgers or left):
        raise UserError("; ".join(problems))
    _checked(settings, [*ledgers, *left])
    unnamed = ({"cluster": None, **entry} for each in left for entry in each.entries())
    return joint_losses([*(each.entries() for each in ledgers), unnamed], settings.limit), problems


def _with_stored_clusters(settings: Settings) -> Settings:
    """Without a settings file, the directory tells which clusters there are."""
    files = sorted((settings.state_dir / CLUSTERS_FOLDER).glob(f"*/{FILE_NAME}"))
    found = {unquote(file.parent.name): ClusterSettings.model_construct(set()) for file in files}
    settings = settings.model_copy(update={"clusters": found})
    if settings.cluster is None or not found:
        return settings
    if settings.cluster not in found:
        raise UserError(f"there is no cluster {settings.cluster!r}; {settings.state_dir} has {', '.join(found)}")
    return settings.each_cluster()[settings.cluster]


def _of_cluster(settings: Settings, now: float, *, has_earlier: bool) -> _Stored:
    """Until `serve` has taken them over, its rows are in the ledger from when it was the only cluster."""
    if has_earlier and not (settings.own_state_dir() / FILE_NAME).exists():
        losses, addresses = read_ledger(settings.state_dir, settings.loss_query(now))
        bootstrap = ",".join(settings.bootstrap or ())
        if ours := {known: address for known, address in addresses.items() if share_a_broker(bootstrap, address)}:
            return _Stored(settings, [loss for loss in losses if loss.cluster_id in ours], ours)
    return _Stored.read(settings, now)


def _left_over(settings: Settings, ledgers: list[_Stored], now: float) -> _Stored:
    """The rows of the directory's own ledger that no cluster has taken over, or that have grown there since."""
    own = _Stored.read(settings.model_copy(update={"clusters": {}}), now)
    taken = {loss.id: loss.last_seen for each in ledgers for loss in each.losses}
    own.losses = [loss for loss in own.losses if loss.last_seen > taken.get(loss.id, -1)]
    grown = {loss.id for loss in own.losses}
    for each in ledgers:
        each.losses = [loss for loss in each.losses if loss.id not in grown]
    return own


def _checked(settings: Settings, ledgers: list[_Stored]) -> list[_Stored]:
    """An owner that nothing knows is an error, and not an empty list."""
    if settings.owner is not None and not any(each.losses for each in ledgers):
        folders = (each.settings.own_state_dir() for each in ledgers)
        stored = (read_ledger(folder)[0] for folder in folders if (folder / FILE_NAME).exists())
        settings.with_every_owner().known_owner(loss.owner for losses in stored for loss in losses)
    return ledgers
