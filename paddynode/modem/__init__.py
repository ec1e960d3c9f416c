"""SMS through a GSM or LTE modem on a serial port."""
