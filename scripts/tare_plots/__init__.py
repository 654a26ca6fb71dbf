"""The plots of `tare report`. They show the verdicts in a result file, and never compute one."""
