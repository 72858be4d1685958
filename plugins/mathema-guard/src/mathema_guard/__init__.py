"""What keeps a worker from harming anything outside itself."""
