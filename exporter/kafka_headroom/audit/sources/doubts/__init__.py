"""Finding what bears on topics and cannot be worked out, so that a change to it does not pass unseen."""
