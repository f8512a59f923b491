# The R end of r_session.py, which describes the format. It needs base R alone.
# Its names are looked up in base R first, so that none of a plugin's can mask them.
local(envir = new.env(parent = baseenv()), {
  pipes <- paste0("/dev/fd/", commandArgs(trailingOnly = TRUE))
  options(device = function(...) grDevices::pdf(NULL))
  method <- snps <- NULL

  receive <- function(pipe) {
    head <- readBin(pipe, "integer", 3)
    if (length(head) < 3) quit(save = "no")
    shaped <- function(values) if (head[3]) matrix(values, nrow = head[3]) else values
    switch(head[1],
      NULL,
      shaped(readBin(pipe, "double", head[2])),
      shaped(readBin(pipe, "logical", head[2])),
      `Encoding<-`(readBin(readBin(pipe, "raw", head[3]), "character", head[2]), "UTF-8"),
      {
        labels <- receive(pipe)
        `names<-`(lapply(seq_len(head[2]), function(...) receive(pipe)), labels)
      }
    )
  }

  encoded <- function(value) {
    head <- function(kind, size = 0) writeBin(as.integer(c(kind, length(value), size)), raw())
    if (is.null(value)) {
      head(1)
    } else if (is.list(value)) {
      entries <- unlist(lapply(value, encoded), use.names = FALSE)
      c(head(5), encoded(as.character(names(value))), entries)
    } else if (is.numeric(value) || is.logical(value)) {
      c(head(if (is.logical(value) && !anyNA(value)) 3 else 2), writeBin(as.double(value), raw()))
    } else {
      text <- writeBin(enc2utf8(as.character(value)), raw(), useBytes = TRUE)
      c(head(4, length(text)), text)
    }
  }

  skip <- function(...) {
    stop(structure(list(message = paste0(...), call = NULL), class = c("simkit_skip", "condition")))
  }

  # Runs the file, and says what functions it defines.
  load_file <- function(path, text) {
    lines <- strsplit(text, "\n", fixed = TRUE)[[1]]
    file <- srcfilecopy(path, lines)
    code <- parse(text = lines, keep.source = TRUE, srcfile = file, encoding = "UTF-8")
    assign("skip", skip, attach(NULL, name = "simkit"))
    if (dir.exists(dirname(path))) {
      before <- setwd(dirname(path))
      on.exit(setwd(before))
    }
    eval(code, globalenv())
    own <- function(f) is.function(f) && identical(attr(attr(f, "srcref"), "srcfile"), file)
    list(functions = lapply(Filter(own, as.list(globalenv())), function(f) {
      defaults <- as.list(formals(f))
      list(
        line = attr(f, "srcref")[[1]],
        texts = lapply(defaults, function(default) paste(deparse(default), collapse = " ")),
        values = defaults[vapply(defaults, is.atomic, NA)]
      )
    }))
  }

  choose <- function(name) {
    method <<- get(name, globalenv())
    list()
  }

  versions <- function(packages) {
    version <- function(name) {
      tryCatch(format(utils::packageVersion(name)), error = function(e) "absent")
    }
    list(versions = paste(c(R.version.string, vapply(packages, version, "")), collapse = " "))
  }

  name_snps <- function(names) {
    snps <<- names
    list()
  }

  fit <- function(columns, arguments, seed) {
    # A copy, since data.table sorts a column where it lies.
    if ("SNP" %in% names(columns)) columns$SNP <- c(snps)
    rows <- length(columns[[1]])
    columns[lengths(columns) != rows] <- lapply(columns[lengths(columns) != rows], rep_len, rows)
    data <- structure(columns, class = "data.frame", row.names = .set_row_names(rows))
    set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
    # By name, so that an error's call does not spell out the data.
    call <- as.call(c(quote(.method), quote(.data), sapply(names(arguments), as.name)))
    answer <- eval(call, c(list(.method = method, .data = data), arguments), baseenv())
    labels <- names(answer)
    if (!(is.list(answer) || is.atomic(answer)) || is.null(labels) || !all(nzchar(labels))) {
      return(list(unnamed = class(answer)[1]))
    }
    list(fields = lapply(as.list(answer), function(field) {
      if (!is.null(field) && !is.atomic(field)) return(list(class = class(field)[1]))
      # NA is R's way to say that there is none.
      if (length(field) == 1 && is.na(field) && !is.nan(field)) NULL else field
    }))
  }

  # The calls that led to an error, outermost first, from the plugin's first line on.
  trace <- function(calls) {
    lines <- vapply(calls, function(call) {
      source <- attr(call, "srcref")
      if (is.null(source)) return(paste0("  ", substr(deparse(call, nlines = 1), 1, 100)))
      file <- attr(source, "srcfile")$filename
      sprintf('  File "%s", line %d\n    %s', file, source[[1]], trimws(as.character(source)[1]))
    }, "")
    lines <- lines[cumsum(startsWith(lines, "  File")) > 0]
    handlers <- grepl("^  (\\.handleSimpleError|h\\(simpleError|\\(function \\(error)", lines)
    lines <- lines[cumsum(handlers) == 0]
    if (length(lines) > 30) lines <- c(utils::head(lines, 15), "  ...", utils::tail(lines, 15))
    lines
  }

  actions <- list(
    load = load_file, choose = choose, versions = versions, name_snps = name_snps, fit = fit
  )
  answer <- function(request) {
    calls <- list()
    tryCatch(
      withCallingHandlers(
        do.call(actions[[request$action]], request$arguments),
        error = function(error) calls <<- sys.calls()
      ),
      simkit_skip = function(reason) list(skip = conditionMessage(reason)),
      error = function(error) {
        message <- paste("Error in R:", conditionMessage(error))
        lines <- c("R traceback (most recent call last):", trace(calls), message)
        list(error = message, calls = paste0(lines, "\n", collapse = ""))
      }
    )
  }

  # The pipes are open only for a moment, since a package may close all connections.
  through <- function(path, mode, use) {
    pipe <- file(path, mode, raw = TRUE)
    on.exit(close(pipe))
    use(pipe)
  }
  repeat {
    request <- through(pipes[1], "rb", receive)
    reply <- encoded(answer(request))
    through(pipes[2], "wb", function(pipe) writeBin(reply, pipe))
  }
})
