fn scenario(_: &std::path::Path, text: String) -> datatest_stable::Result<()> {
    peers::check(&text)
}

datatest_stable::harness! {
    { test = scenario, root = "scenarios", pattern = r"\.toml$" },
}
