"""Pure rules over frozen values: no I/O and no clock."""
