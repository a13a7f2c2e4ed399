"""What a paper asks of a map: blocs, groups, arrows, change and raters, all from the draws."""
