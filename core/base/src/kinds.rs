//! The one table of the kinds of object.

/// Hands the table to a macro. Ids, the state's stores, the merge of threads, a world's readers and a scene's
/// tables all come from it, so that none of them can leave a kind out.
///
/// | Column | Is |
/// |---|---|
/// | `Object(Id)` | Its type, and its id's |
/// | `one, all, find, remove` | A world's methods. `one` also names it in text, and `all` its store |
/// | `in Store` | The type of that store, and in braces the other parts of the state that follow it |
/// | `[Kind table = rank]` | Its tables in a scene. Within a tick, objects are created in the order of their ranks |
///
/// The order of the rows is that of a snapshot's bytes and of the hash.
#[macro_export]
macro_rules! object_kinds {
    ($user:ident) => {
        $user! {
            Body(BodyId): body, bodies, find_body, remove_body
                in Store { contacts: Ledger, resting_contacts: Ledger } [Body body = 1];
            Rope(RopeId): rope, ropes, find_rope, remove_rope in Store {} [Rope rope = 3];
            Actor(ActorId): actor, actors, find_actor, remove_actor
                in Store {} [Rod rod = 4, Cloth cloth = 5, SoftBody soft_body = 6];
            Attachment(AttachmentId): attachment, attachments, find_attachment, remove_attachment
                in Store {} [Attachment attachment = 7];
            Joint(JointId): joint, joints, find_joint, remove_joint in Store {} [Joint joint = 8];
            // Anchors put bodies in place, which must come before anything takes hold of those.
            Anchor(AnchorId): anchor, anchors, find_anchor, remove_anchor in Indexed {} [Anchor anchor = 2];
            Control(ControlId): control, controls, find_control, remove_control
                in Indexed {} [Control control = 9];
            // First, so that an area wakes no rope that is to start asleep in it.
            Area(AreaId): area, areas, find_area, remove_area in Store {} [Area area = 0];
            HookGroup(HookGroupId): hook_group, hook_groups, find_hook_group, remove_hook_group
                in Store {} [HookGroup hook_group = 10];
            LoopGroup(LoopGroupId): loop_group, loop_groups, find_loop_group, remove_loop_group
                in Store {} [LoopGroup loop_group = 11];
        }
    };
}
