"""Design questions: tuning, comparing, sensitivity, best play and audits."""
