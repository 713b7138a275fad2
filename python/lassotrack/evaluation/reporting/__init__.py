"""From numbers to tables, charts and the output folder."""
