"""Reading English and Chinese text: terms and dates."""
