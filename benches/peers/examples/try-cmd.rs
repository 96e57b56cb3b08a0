fn main() {
    trycmd::TestCases::new()
        .register_bin("sum", std::path::Path::new("./sum"))
        .case("trycmd/*.toml");
}
