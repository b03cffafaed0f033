version: 1
description: A nightly job is a day behind every evening, which is harmless until the night on which it does not run.
history: 1d
duration: 6d
at: 4d 10h
speed: 5400

topics:
  sales:
    config:
      retention.ms: 129600000 # 36h
      segment.ms: 7200000 # 2h
    producer: {rate: 1, daily_swing: 0.5}

groups:
  nightly-report:
    topics: [sales]
    reset: earliest
    speed: 20x
    schedule: {every: 1d, first: 2h, lasts: 3h}

events:
  - {at: 1d 6h, do: nothing, note: "The job has come back on time twice, so from now on its daily lag raises no alert."}
  - {at: 4d 1h 59m, do: change_group, group: nightly-report, state: stopped, note: Tonight the job does not start.}
  - {at: 5d, do: change_group, group: nightly-report, state: running, note: The job is mended in time for the next night.}

lessons:
  sales:
    watch: >-
      nightly-report uses two thirds of its 36 hours every day. That warns until the job has come back twice, and is
      then quiet. On the fifth night it does not start: within hours it is critical, and it loses records that
      evening.
    why: >-
      Lag alone cannot tell a job that waits for its hour from one that is broken. Its rhythm can.
    prevent: >-
      A retention that outlasts a missed run: two periods, and the time to notice and mend it.
    fix:
      label: Raise retention.ms to 3d
      events:
        - {do: alter_config, topic: sales, config: {retention.ms: 259200000}}
