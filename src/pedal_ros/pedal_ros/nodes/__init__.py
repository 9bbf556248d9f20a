"""Parameters and topics; no arithmetic."""
