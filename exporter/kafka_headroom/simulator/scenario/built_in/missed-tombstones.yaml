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

lessons:
  users:
    watch: >-
      profile-cache stops at 30m. The tombstone of user-2 comes at 45m and is gone after 2h 30m. When profile-cache is
      back at 3h, it still holds user-2, and search does not.
    why: >-
      The cleaner keeps a tombstone only for delete.retention.ms. A reader that is away for longer never learns of the
      deletion, and gets no error.
    prevent: >-
      A delete.retention.ms longer than any reader's outage, set before the first pass stamps the tombstone, here at
      1h. A later raise helps only later tombstones, and the reader must build its state anew.
    fix:
      label: Raise delete.retention.ms to 1d
      events:
        - {do: alter_config, topic: users, config: {delete.retention.ms: 86400000}}
