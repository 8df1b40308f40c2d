"""The handlers of this app's jobs. They use torch, so only workers import them."""
