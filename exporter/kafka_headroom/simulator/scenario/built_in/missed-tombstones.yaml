version: 1
description: A group is away for longer than tombstones are kept, so a deleted key lives on in its cache.
duration: 4h
at: 2h 45m
speed: 120

topics:
  users:
    config:
      cleanup.policy: compact
      segment.ms: 600000 # 10m
      delete.retention.ms: 3600000 # 1h
      min.cleanable.dirty.ratio: 0.1

groups:
  profile-cache: {topics: [users], reset: earliest}
  search: {topics: [users], reset: earliest}

events:
  - {at: 0, do: write, topic: users, records: [{key: user-1, value: active}, {key: user-2, value: active}]}
  - {at: 30m, do: change_group, group: profile-cache, state: stopped}
  - {at: 45m, do: write, topic: users, records: [{key: user-2, value: null}], note: user-2 closes the account.}
  - at: 1h
    do: write
    topic: users
    records: [{key: user-3, value: active}]
    note: The next pass removes user-2's value and starts the tombstone's hour.
  - at: 2h 30m
    do: write
    topic: users
    records: [{key: user-1, value: away}]
    note: The hour is over, so the next pass removes the tombstone too.
  - at: 3h
    do: change_group
    group: profile-cache
    state: running
    note: Its commit is still in the log, so nothing resets and no error appears.
