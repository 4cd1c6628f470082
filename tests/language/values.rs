//! What CPython cannot show of dates, decimals, checksums and statistics.

use crate::support::Project;

const NAMES: &str = "D, context = decimal.Decimal, decimal.getcontext()\n";

#[test]
fn large_work_meets_a_limit() {
    let project = Project::new(&[]);
    for program in [
        "context.prec = decimal.MAX_PREC\nD(1) / 3",
        "context.prec = 10**7\nD(2).sqrt()",
        "context.prec = 10**17\nD('1e999999') + D('1e-99999999999')",
        "int(D('1e999999999999'))",
        "D('1e-999999999999').as_integer_ratio()",
        "D('7' * 10**6)",
        "D('1.5') ** D('1e99999999')",
        "format(D('1e999999999999'), 'f')",
        "format(D(1), '.99999999999f')",
        "statistics.variance([D('1e-99999999999'), 1])",
        "statistics.quantiles([1, 2], n=10**15)",
        "statistics.quantiles([1], n=10**15)",
        "hashlib.sha3_512(bytes(10**7))",
        "zlib.crc32(bytes(10**7))",
        "datetime.date.min.strftime('%99999999999d')",
        "datetime.datetime.strptime(' ' * 10**7, ' %d')",
    ] {
        println!("{program}");
        let limits = ["--max-steps", "500000", "--max-memory", "64MiB"];
        project.run(&format!("{NAMES}{program}"), &limits).exits(5);
    }
}

#[test]
fn far_exponents_cost_nothing_where_the_result_is_short() {
    let program = "tiny, huge = D('1e-999999999999'), D('1e999999999999')
print(1 + tiny, tiny * huge, tiny < 1 < huge, tiny % 7, round(tiny), float(huge), hash(huge) > 0)";
    Project::new(&[])
        .run(&format!("{NAMES}{program}"), &["--max-steps", "20000"])
        .exits(0)
        .prints("1.000000000000000000000000000 1 True 0E-1000026 0 inf True\n");
}

#[test]
fn a_saved_program_has_a_decimal_context_of_its_own() {
    let kit = "name = 'own'\nversion = 1\n[tool.third]\ndescription = 'One.'\nprogram = 'third.py'";
    let third = "seen = decimal.getcontext().prec\ndecimal.getcontext().prec = 2\nseen";
    let program = format!("{NAMES}context.prec = 4\nprint(third(), D(1) / 3)");
    Project::new(&[("own.toml", kit), ("third.py", third)])
        .run(&program, &["--kit", "own.toml"])
        .exits(0)
        .prints("28 0.3333\n");
}

#[test]
fn what_is_left_out_raises_with_a_way_out() {
    let project = Project::new(&[]);
    for (program, advice) in [
        ("D(2) ** D('0.5')", ".sqrt()"),
        ("f'{datetime.datetime.max:%s}'", ".strftime("),
        (
            "datetime.timezone(datetime.timedelta(), 'x' * 101)",
            "100 bytes",
        ),
    ] {
        let ran = project.run(&format!("{NAMES}{program}"), &[]);
        ran.exits(1).says(advice);
    }
}

#[test]
fn a_files_digest_is_that_of_its_bytes() {
    let program = "print(hashlib.file_digest(open('a', 'rb'), 'md5').hexdigest())";
    Project::new(&[("a", "\u{feff}x\r\n")])
        .run(program, &["--fix"])
        .exits(0)
        .prints("d916557b7050b494c707426446620426\n");
}
