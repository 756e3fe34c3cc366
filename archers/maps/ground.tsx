<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="ground" tilewidth="16" tileheight="16" tilecount="16" columns="8">
 <image source="ground.png" width="128" height="32"/>
 <tile id="0" type="grass"/>
 <tile id="1" type="road"/>
 <tile id="2" type="forest"/>
 <tile id="3" type="ford"/>
 <tile id="4" type="swamp"/>
 <tile id="5" type="water">
  <properties>
   <property name="wall" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="6" type="rock">
  <properties>
   <property name="wall" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="7" type="ruin">
  <properties>
   <property name="wall" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="8">
  <properties>
   <property name="height" type="int" value="0"/>
  </properties>
 </tile>
 <tile id="9">
  <properties>
   <property name="height" type="int" value="2"/>
  </properties>
 </tile>
 <tile id="10">
  <properties>
   <property name="height" type="int" value="4"/>
  </properties>
 </tile>
 <tile id="11">
  <properties>
   <property name="height" type="int" value="6"/>
  </properties>
 </tile>
 <tile id="12">
  <properties>
   <property name="height" type="int" value="8"/>
  </properties>
 </tile>
 <tile id="13">
  <properties>
   <property name="height" type="int" value="10"/>
  </properties>
 </tile>
 <tile id="14">
  <properties>
   <property name="height" type="int" value="12"/>
  </properties>
 </tile>
 <tile id="15">
  <properties>
   <property name="height" type="int" value="14"/>
  </properties>
 </tile>
</tileset>
