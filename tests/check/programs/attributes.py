Path("a.txt").read_text()
"a".startwith("b")
json.loads("{}").dependencies
os.system("ls")
os.path.exists("a.txt")
re.subs("a", "b", "c")
itertools.flatten()
sys.stdout = None
Point = collections.namedtuple("Point", "across down")
print(Point(1, 2).across, search("x").matches[0].line_number)
