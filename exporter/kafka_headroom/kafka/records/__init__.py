"""Reading records, which needs the Read right and only ever adds detail."""
