"""TextGrids, tables and plots."""
