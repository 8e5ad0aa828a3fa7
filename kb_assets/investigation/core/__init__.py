"""The loop, its belief, its stop rules and its default planner. It knows no ticket and no database."""
