"""The one calculation of the outage that readers survive, the limits that cover a longer one, and the disk for them."""
