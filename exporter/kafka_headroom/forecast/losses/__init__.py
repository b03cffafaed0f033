"""What was lost: the rules, and the rows that they give the ledger."""
