"""What every layer runs on: the compiler, threads, arrays, files and progress."""
