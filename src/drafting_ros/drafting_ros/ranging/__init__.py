"""From a rider's landmarks to metres, with an error."""
