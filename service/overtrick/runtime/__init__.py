"""What a process runs on: background loops, notifications, child processes and fair shares."""
