# Give a function a new parameter, and pass it in every call.
replace_definition(
    "src/shop/utils.py",
    "percent_of",
    """
def percent_of(cents, percent, *, rounding):
    return rounding(cents * percent / 100)
""",
)
call = "percent_of($$$ARGS)"
for path in {match.file for match in find_code(call, "src").matches}:
    replace_code(path, call, "percent_of($$$ARGS, rounding=round)")
