"""From an Observation to deadlines and losses. Nothing here sees a cluster, a clock or a store."""
