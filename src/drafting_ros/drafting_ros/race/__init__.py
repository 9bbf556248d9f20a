"""A whole field: many rides judged side by side, and one page of their calls."""
