"""The rules about rows and labels, which turn what a source counted into `Counted`, and the adding of those."""
