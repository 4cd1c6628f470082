# Rename a method wherever code names it. Strings and comments stay.
for pattern in ["src/**/*.py", "tests/**/*.py"]:
    for path in find_files(pattern):
        rename_symbol(path, "total", "amount_due")
