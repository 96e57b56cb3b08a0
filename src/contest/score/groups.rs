//! How the results of a problem's cases add up to points.

/// A group of cases or of further groups. A whole problem is one too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub name: String,
    pub members: Vec<Member>,
    pub aggregate: Aggregate,
    pub verdict_rule: VerdictRule,
    /// The group is accepted if any of its members is.
    pub accepts_any: bool,
    pub after_failure: AfterFailure,
    /// Only the last member counts, as when a Kattis package ignores its samples.
    pub counts_only_last: bool,
    /// The groups that must pass entirely for this one to earn anything.
    pub requires: Vec<String>,
    /// The most points that it can earn, if that is stated and not to be worked out.
    pub max_points: Option<f64>,
    /// The lowest and the highest score that its package allows it.
    pub range: Option<[f64; 2]>,
}

impl Group {
    /// The indices of its cases, those of inner groups included.
    pub fn cases(&self) -> Vec<usize> {
        let cases = |member: &Member| match member {
            Member::Case { index, .. } => vec![*index],
            Member::Group(inner) => inner.cases(),
        };
        self.members.iter().flat_map(cases).collect()
    }

    pub fn inner_groups(&self) -> impl Iterator<Item = &Self> {
        self.members
            .iter()
            .filter_map(|it| if let Member::Group(it) = it { Some(it) } else { None })
    }

    /// The first that is wanted of this group and all those within it.
    pub fn find(&self, is_wanted: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        let mut inner = self.inner_groups();
        if is_wanted(self) { Some(self) } else { inner.find_map(|inner| inner.find(is_wanted)) }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Member {
    Case {
        /// Its place among the problem's cases.
        index: usize,
        points: f64,
        points_if_failed: f64,
    },
    Group(Group),
}

impl Member {
    pub fn case(index: usize, points: f64) -> Self {
        Self::Case { index, points, points_if_failed: 0.0 }
    }

    /// `None` for a group.
    pub fn points(&self) -> Option<f64> {
        if let Self::Case { points, .. } = self { Some(*points) } else { None }
    }
}

/// How a group's points follow from its members'.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Aggregate {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// The package's own grader decides, and is given these arguments.
    Grader(Vec<String>),
}

/// How a group's verdict follows from its members'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum VerdictRule {
    #[default]
    FirstFailure,
    WorstFailure,
    AlwaysAccept,
}

/// What becomes of a group's members after the first that fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum AfterFailure {
    #[default]
    Counted,
    LeftOut,
    EarnNothing,
}
