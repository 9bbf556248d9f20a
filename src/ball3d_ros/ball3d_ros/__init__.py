"""3D ball flight from unsynchronised cameras."""
