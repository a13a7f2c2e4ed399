# remotes and pak run this before they build. inst/python holds links to the Python source, which
# git on Windows checks out as text files. There, copies take their place.
for (name in c("bmds", "setup.cfg")) {
  link <- file.path("inst", "python", name)
  if (!nzchar(Sys.readlink(link)) && file.exists(file.path("..", name))) {
    unlink(link, recursive = TRUE)
    stopifnot(file.copy(file.path("..", name), dirname(link), recursive = TRUE))
  }
}
