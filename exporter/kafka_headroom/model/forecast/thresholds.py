"""The thresholds behind `risk` in the commands. A test holds the alert rules to the same numbers."""

WARNING_WINDOW_SHARE = 0.5  # time to loss under this share of the window
CRITICAL_WINDOW_SHARE = 0.25
CRITICAL_SECONDS = 24 * 3600  # and under this
WARNING_USED_RATIO = 0.5  # without a pace, and for dormant pairs
NO_MARGIN_USED_RATIO = 0.9
