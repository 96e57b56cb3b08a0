//! The keys of `init.yml`. A test takes each key that it lacks from its batch, or else from the top.

use yaml_rust2::Yaml;

use crate::contest::package::Package;
use crate::contest::package::yaml;
use crate::text::quoted;

pub(super) const MANIFEST: &str = "init.yml";

const KEYS: &str = "archive test_cases pretest_test_cases batched dependencies points in out \
    checker generator generator_args generator_in binary_data symlinks hints unbuffered \
    output_limit_length output_prefix_length wall_time_factor short_circuit validator \
    custom_judge signature_grader interactive";

/// The map with its keys in lower case. Those that are not understood are reported.
pub(super) fn checked(package: &mut Package, mut map: Yaml) -> Yaml {
    let manifest = package.file(MANIFEST);
    if let Some(map) = map.as_mut_hash() {
        // A key that is refused must not also be reported as one that is ignored.
        map.retain(|key, _| {
            let key = key.as_str().unwrap_or_default();
            let is_refused = key.ends_with('+') || key == "<<";
            if is_refused {
                let why = "is not supported, as it computes or merges other keys; write those out";
                package.refuse(&manifest, format_args!("the key {} {why}", quoted(key)));
            }
            !is_refused
        });
    }
    yaml::checked(package, &manifest, map, &Vec::from_iter(KEYS.split_whitespace()))
}

/// The maps that apply to a test or a batch, from the outermost to its own.
#[derive(Clone, Copy)]
pub(super) struct Config<'a>(pub &'a [&'a Yaml]);

impl<'a> Config<'a> {
    pub fn get(self, key: &str) -> &'a Yaml {
        let mut values = self.0.iter().rev().map(|map| &map[key]);
        values.find(|value| !value.is_badvalue()).unwrap_or(&Yaml::Null)
    }

    pub fn points(self) -> Result<f64, String> {
        match self.get("points") {
            Yaml::Null => Ok(1.0),
            value => yaml::points(value),
        }
    }
}
