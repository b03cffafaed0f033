"""One module for each cause of loss. Each gives a deadline for every commit that its cause applies to."""
