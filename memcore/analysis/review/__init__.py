"""Reviewers' labels: recording them, queues, agreement, import and export."""
