def attempt(compute):
    try:
        print(repr(compute()))
    except Exception as error:
        print(type(error).__name__, error)


date, time, span = datetime.date, datetime.time, datetime.timedelta
india = datetime.timezone(span(hours=5, minutes=30), "IST")
leap = datetime.datetime(2024, 2, 29, 23, 5, 1, 250000, india)
print(leap, repr(leap), leap.tzinfo is india, leap.astimezone(datetime.UTC), leap.timestamp())
print(f"{leap:%-d %B %Y, %I:%M %p %Z} {leap.date():>12} {leap.time()!r}", leap.isocalendar())
print(leap + span(days=365), leap - leap.replace(year=2000), span(hours=-1.5), span(1) / 7)
print(divmod(span(days=1), span(hours=7)), abs(span(-1, 1)), sum([span(1)] * 3, span()))
print(sorted({date(2024, 1, 2), date.fromisoformat("20231231"), date.fromordinal(738887)}))
print(datetime.datetime.strptime("5 jan 24 7:08PM", "%d %b %y %I:%M%p"), time.max, date.min)
print(datetime.datetime.fromisoformat("2024-01-05 10:00:00 +0100").isoformat(timespec="minutes"))
print(tomllib.loads("at = 2024-02-29T01:00:00+01:00")["at"].astimezone(india).weekday())
print(json.dumps({"at": leap}, default=str), isinstance(leap, date), leap == leap.date())
attempt(lambda: leap.replace(year=2023))
attempt(lambda: leap < leap.replace(tzinfo=None))
attempt(lambda: date.max + span(1))
attempt(lambda: datetime.datetime.strptime("2024-13-01", "%Y-%m-%d"))

D = decimal.Decimal
prices = [D("19.99"), D("0.10"), D(3)]
print(sum(prices), D(1) / 3, D("1.10") * 3, D(-7) // 2, D(-7) % 2, D("1.05") ** 10, D(2).sqrt())
print(D("2.665").quantize(D("0.01")), D("2.665").quantize(D("0.01"), decimal.ROUND_HALF_UP))
print(f"{D('1234567.891'):>15,.2f} {D('0.125'):.1%} {D('100').normalize()}", round(D("2.5")))
print(D(0.5) == 0.5, D("0.1") < 0.1, {1: "one"}[D("1.00")], math.floor(D("-0.5")), "%d" % D("7.9"))
with decimal.localcontext(prec=3) as context:
    context.rounding = decimal.ROUND_DOWN
    print(D(2) / 3, +D("12345"))
print(D(2) / 3)
csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow([*prices, leap])
attempt(lambda: math.sumprod([0.5], [D(1)]))
print(copy.deepcopy([D("sNaN"), leap, india, span(1)]), statistics.geometric_mean([10**400, 1]))
attempt(lambda: D("1,5"))
attempt(lambda: D(1) / 0)
attempt(lambda: D(1) + 0.5)

print(statistics.mean([1, 2, 3]), statistics.mean([0.1] * 3), statistics.mean(prices))
print(statistics.median([4, 1, 3, 2]), statistics.stdev([1.5, 2.5, 4]), statistics.mode("abb"))
print(statistics.quantiles(range(10)), statistics.pstdev(prices))
attempt(lambda: statistics.variance([1]))

digest = hashlib.sha256(b"a")
twin = digest.copy()
twin.update(b"b")
print(digest.hexdigest(), twin.digest() == hashlib.new("sha256", b"ab").digest())
print(hashlib.blake2b(b"a", digest_size=8).hexdigest(), zlib.crc32(b"a"), binascii.hexlify(b"az"))
attempt(lambda: hashlib.md5("text"))
