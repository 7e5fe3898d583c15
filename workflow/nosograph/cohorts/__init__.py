"""From a cohort's files to clean scans: layouts, readers, downloads and quality control."""
