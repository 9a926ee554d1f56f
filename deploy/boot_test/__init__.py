"""The trials of deploy/boot-test."""
