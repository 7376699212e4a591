<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="dungeon" tilewidth="16" tileheight="16" tilecount="5" columns="5">
 <image source="dungeon.png" width="80" height="16"/>
 <tile id="0">
  <properties>
   <property name="cost" type="int" value="1"/>
   <property name="surface" value="Dirt"/>
  </properties>
 </tile>
 <tile id="1" type="Wall">
  <objectgroup>
   <object id="1" x="0" y="0" width="16" height="16"/>
  </objectgroup>
 </tile>
 <tile id="2">
  <properties>
   <property name="cost" type="float" value="4.5"/>
   <property name="water" type="bool" value="true"/>
  </properties>
 </tile>
 <tile id="3">
  <properties>
   <property name="biome" value="ford"/>
   <property name="water" type="bool" value="false"/>
  </properties>
 </tile>
 <tile id="4" type="Guard">
  <properties>
   <property name="job" value="archer"/>
   <property name="maxHealth" type="int" value="20"/>
  </properties>
 </tile>
</tileset>
