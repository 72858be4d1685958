"""From the evidence on a claim to its lines."""
