"""What people and scripts read: turn records, queues, views and insights. Nothing here writes."""
