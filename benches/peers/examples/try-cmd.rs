fn main() {
    trycmd::TestCases::new()
        .register_bin("sum", std::path::Path::new("./sum"))
        .register_bin("total", std::path::absolute("total").expect("there is a current folder"))
        .case("trycmd/*.toml");
}
