"""Which of a `clusters` entry's keys count for a command, and which cluster the command is about."""

from collections.abc import Collection

from kafka_headroom.config.model import ClusterSettings, Settings
from kafka_headroom.errors import UserError

_PLACE = ("bootstrap", "scenario")
_LOGIN = ("client_config", "kafka")
# These always mean something: a ledger is found by its directory and its address.
_ALWAYS = ("state_dir", "bootstrap")


def problem_in(file: Settings) -> tuple[tuple[str, ...], str] | None:
    """Where an entry contradicts itself or the rest of the settings file, and how."""
    if file.clusters == {} and "clusters" in file.model_fields_set:
        return ("clusters",), "names no cluster; add one, or leave the key out"
    directories: dict[object, str] = {}
    for name, entry in file.clusters.items():
        where, given = ("clusters", name), entry.model_fields_set
        if entry.bootstrap and entry.scenario:
            return where, "has both bootstrap and scenario; keep one"
        if not any(getattr(entry if given & {*_PLACE} else file, key) for key in _PLACE):
            return where, "needs bootstrap or scenario"
        elsewhere = file.bootstrap and entry.bootstrap and entry.bootstrap != file.bootstrap
        if elsewhere and (file.client_config or file.kafka) and not given & {*_LOGIN}:
            return where, (
                "would get the login of the top level's bootstrap; give it its own client_config or kafka, or"
                " `kafka: {}` for none. To share one login, take bootstrap out of the top level"
            )
        if "state_dir" in given and (other := directories.setdefault(entry.state_dir.absolute(), name)) != name:
            return (*where, "state_dir"), f"is also that of {other}; give each its own"
    return None


def for_command(
    settings: Settings, keys: Collection[str], flags: Collection[str], variables: Collection[str]
) -> Settings:
    """`keys` are those that the command reads; `flags` and `variables` those that were set so.

    With `--cluster` the result is that entry's settings.
    """
    if settings.cluster is None and any(key in flags for key in _PLACE):
        return settings.model_copy(update={"clusters": {}})
    if "bootstrap" in keys and "url" not in {*flags, *variables}:
        _refuse_stray_login(settings, flags, variables)
    stronger = {*flags, *variables} - {"state_dir"}
    if settings.cluster is None and len(settings.clusters) > 1:
        stronger.discard("client_config")
    if stronger & {"url", *_PLACE}:
        stronger |= {*_PLACE}
    counted = {*keys, *_ALWAYS, "scenario"} - stronger
    entries = {name: _trimmed(entry, counted) for name, entry in settings.clusters.items()}
    settings = settings.model_copy(update={"clusters": entries})
    if settings.cluster is None:
        return settings
    if settings.cluster in entries:
        return settings.each_cluster()[settings.cluster]
    if settings.url:  # that exporter may have others
        return without_clusters(settings)
    raise UserError(f"there is no cluster {settings.cluster!r}; the settings file has {', '.join(entries)}")


def the_one_cluster(settings: Settings) -> Settings:
    """For a command that is about a single cluster."""
    if len(settings.clusters) == 1 and not settings.url:
        return next(iter(settings.each_cluster().values()))
    if settings.clusters and settings.cluster is None:
        if not settings.url:
            raise UserError(
                f"choose a cluster with --cluster NAME; the settings file has {', '.join(settings.clusters)}"
            )
        return without_clusters(settings)
    return settings


def without_clusters(settings: Settings) -> Settings:
    """What is left at the top level is only their defaults, so it names no cluster."""
    return settings.model_copy(update={"clusters": {}, "client_config": None, "kafka": {}, **dict.fromkeys(_PLACE)})


def _refuse_stray_login(settings: Settings, flags: Collection[str], variables: Collection[str]) -> None:
    """A variable is easily left over from work on another cluster."""
    for key in (*_PLACE, "client_config"):
        if key in variables:
            raise UserError(
                f"KAFKA_HEADROOM_{key.upper()} cannot be used with `clusters`, where it could mix one"
                f" cluster's address with another's login; unset it, and give `{key}` in the settings file"
            )
    if "client_config" in flags and settings.cluster is None and len(settings.clusters) > 1:
        raise UserError(
            "--client-config would send one login to every cluster; choose one with --cluster NAME, or give"
            " `client_config` in the settings file"
        )


def _trimmed(entry: ClusterSettings, counted: Collection[str]) -> ClusterSettings:
    """An entry that sets part of its address or its login inherits none of it."""
    own = set(entry.model_fields_set)
    for together in (_PLACE, _LOGIN):
        own |= {*together} if own & {*together} else set()
    values = {key: getattr(entry, key) for key in own if key in counted}
    return ClusterSettings.model_construct(set(values), **values)
