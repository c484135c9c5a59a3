"""The commands behind both `/memory …` and `dsh-neatmem …`."""
