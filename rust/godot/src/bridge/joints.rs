//! The joints among a vehicle's bodies. The engine keeps no list of them, so their nodes are looked for.

use godot::classes::Joint3D;
use godot::prelude::*;

#[derive(Default)]
pub struct Joints(Vec<(Gd<Joint3D>, [InstanceId; 2])>);

impl Joints {
    /// Those between two of `bodies` that are under one of them, or beside one or its parent.
    pub fn find(bodies: &[Gd<Node3D>]) -> Self {
        let mut places: Vec<(Gd<Node>, bool)> = Vec::new();
        for body in bodies {
            let lineage =
                std::iter::successors(Some(body.clone().upcast::<Node>()), |it| it.get_parent());
            for (height, node) in lineage.take(3).enumerate() {
                if !places.contains(&(node.clone(), height == 0)) {
                    places.push((node, height == 0));
                }
            }
        }
        let found = places.iter().flat_map(|(node, is_body)| {
            let joints =
                node.find_children_ex("*").type_("Joint3D").recursive(*is_body).owned(false).done();
            joints.iter_shared().filter_map(|it| it.try_cast::<Joint3D>().ok()).collect::<Vec<_>>()
        });
        let is_listed = |end: &InstanceId| bodies.iter().any(|body| body.instance_id() == *end);
        Self(
            found
                .filter_map(|it| {
                    Some((it.clone(), ends(&it).filter(|it| it.iter().all(is_listed))?))
                })
                .collect(),
        )
    }

    /// Whether one has been freed or undone since.
    pub fn have_changed(&self) -> bool {
        self.0.iter().any(|(joint, old)| ends(joint) != Some(*old))
    }

    /// `root`, and all that hangs from it.
    pub fn held_by(&self, root: InstanceId) -> Vec<InstanceId> {
        let mut held = vec![root];
        while let Some(next) = self.0.iter().find_map(|(_, [one, two])| {
            (held.contains(one) != held.contains(two))
                .then(|| if held.contains(one) { *two } else { *one })
        }) {
            held.push(next);
        }
        held
    }
}

fn ends(joint: &Gd<Joint3D>) -> Option<[InstanceId; 2]> {
    if !joint.is_instance_valid() || !joint.is_inside_tree() || joint.is_queued_for_deletion() {
        return None;
    }
    let end = |path: NodePath| {
        (!path.is_empty()).then(|| Some(joint.get_node_or_null(&path)?.instance_id()))?
    };
    Some([end(joint.get_node_a())?, end(joint.get_node_b())?])
}
