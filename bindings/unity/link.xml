<!-- What code stripping must leave in a player. Unity reads no link.xml in a package, so Editor/PlayerBuild.cs hands this over. -->
<linker>
  <!-- Prediction reads and resets the engine's fields by reflection, and no scene names the class that sets the folders. -->
  <assembly fullname="Lockstride.Core" preserve="all" />
  <assembly fullname="Lockstride.Unity" preserve="all" />
  <!-- The sync test lists these to read IL, which a Mono player has. -->
  <assembly fullname="mscorlib" ignoreIfMissing="1">
    <type fullname="System.Reflection.Emit.OpCodes" preserve="fields" />
    <type fullname="System.Reflection.Emit.StackBehaviour" preserve="fields" />
  </assembly>
</linker>
